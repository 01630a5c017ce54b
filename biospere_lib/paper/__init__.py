"""The published method, a module for each stage: Align, Correspond, Transform and Generate."""
