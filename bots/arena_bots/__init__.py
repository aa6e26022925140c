"""The built-in bots. They use only the public API, like anyone's."""
