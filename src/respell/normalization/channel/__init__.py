"""The noisy channel: how a corpus spells modern words, and which modern words an old one may stand for."""
