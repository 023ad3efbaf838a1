"""The passes that outline kernels, give them a target, and lower them for a vendor."""
