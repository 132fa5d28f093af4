"""What a user describes: the schema, reading and writing it, and edits."""
