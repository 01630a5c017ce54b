"""The reproduction report: the paper's tables beside ours, and a verdict on each claim."""
