"""An individual's time series or connectome."""
