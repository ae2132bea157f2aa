"""The recording proxy, through which a caller in any language writes to the journal."""
