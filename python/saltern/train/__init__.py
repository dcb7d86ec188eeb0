"""The trainers that need PyTorch. Only their command line, `python -m saltern.train`, is public."""
