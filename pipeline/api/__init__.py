"""The calls that `import discmax` offers."""
