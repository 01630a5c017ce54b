"""The subcommands. Heavy imports wait inside each, so that help is instant."""
