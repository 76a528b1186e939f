"""What the services that change the results share."""

from dstui.app.messages import Send
from dstui.app.state.jobs import Jobs
from dstui.app.state.session import Results, Session


class ResultsService:
    def __init__(self, session: Session, jobs: Jobs, send: Send) -> None:
        self.session, self.jobs, self.send = session, jobs, send

    def replace_results(self, results: Results | None) -> None:
        self.jobs.cancel_all(lambda job: job.of_results)
        self.session.results = results
