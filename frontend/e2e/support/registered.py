def patient(view):
    """Waits for <b>two</b> defections."""
    return ("D" if view.other.endswith("DD") else "C"), f"I have seen {len(view.other)} rounds."
