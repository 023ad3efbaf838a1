"""Facts about chips: their vendors, limits, address spaces and data layouts."""
