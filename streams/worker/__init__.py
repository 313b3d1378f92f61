"""The service. docs/architecture.md follows an event through these modules."""
