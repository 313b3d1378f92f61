"""The draft model: which words go with which tags, learned online without keeping any text."""
