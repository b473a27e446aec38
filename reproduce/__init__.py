"""Both papers' tables and figures, from one command: python -m reproduce --help"""
