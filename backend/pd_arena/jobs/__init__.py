"""Work to be played: its queue, its status, who holds it, and which workers are alive."""
