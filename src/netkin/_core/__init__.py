"""What every API module needs: checked inputs, limits, errors and the thread pool."""
