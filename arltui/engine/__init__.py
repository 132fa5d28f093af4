"""What happens: the world, memory, the learning rules and the measures."""
