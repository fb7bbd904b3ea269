"""Our trackers as other evaluation toolkits call them."""
