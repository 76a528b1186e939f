"""What all dialogs share."""

from textual.screen import ModalScreen


class Dialog(ModalScreen[None]):
    """A job may open another dialog over this one at any moment.

    Textual's `dismiss` would then close that other one, and crash when it is called again.
    """

    is_done = False

    def action_close(self) -> None:
        """At once if this dialog is on top, and else when it is again."""
        self.is_done = True
        if self.is_active:
            self.dismiss()

    def on_screen_resume(self) -> None:
        if self.is_done:
            self.action_close()
