"""User studies: their plans, the experimenter's page and the report."""
