"""Reading the journal: the lifecycle document, its timing, who may have it, and the service."""
