"""Ideas that the help of several steps explains."""

HISTORY = (
    "The history records which model got which row right while it had not seen that row. The rows "
    "are dealt into folds; each fold is held out in turn, and the whole is repeated. Finished fits "
    "are kept, so a cancelled or dropped build resumes."
)
REGION = (
    "A region is the rows on which the models agree and disagree in the same way: say, most answer "
    "Yes but the tree dissents. Such rows tend to be alike, so the same models tend to be right on "
    "them (Merz, Dynamic Learning Bias Selection). A new row's region needs no label."
)
RULES = (
    "A rule turns the models' answers into one. The vote (SAM in the paper) takes the majority. "
    "The best single model (CVM) is the one that is best overall. Best in the region (DS) takes "
    "the best in the row's region. The blend (DW) uses them all, with more weight for those that "
    "did well in similar regions."
)
