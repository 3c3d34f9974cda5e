"""Controls, plots and tables that several pages share."""
