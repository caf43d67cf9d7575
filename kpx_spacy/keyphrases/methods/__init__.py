"""The ranking methods. Importing a file registers those in it."""
