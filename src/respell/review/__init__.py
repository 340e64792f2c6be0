"""The local web page for labelling pairs, checking clusters and proofreading."""
