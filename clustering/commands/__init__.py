"""The commands. Each imports numpy only once it has work to do, so --help is instant."""
