"""Holds each number, quotation, author and setting in a text against the evidence."""
