# No logger. The curves by epoch still go into history.jsonl.
