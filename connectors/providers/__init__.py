"""The agent transport, the providers that it speaks to, and a simulator of one."""
