"""Questions put to an agent outside a match: probes, comprehension checks and test chats."""
