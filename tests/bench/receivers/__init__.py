"""ratchetlogd and its peers, behind one interface."""
