"""The explorer as a server: sign-in, sessions and addresses."""

import gc

# At Python's own thresholds, every other page waits for a full collection that finds nothing.
# A page's garbage comes when it closes, and Bokeh collects then.
gc.set_threshold(5_000, 10, 100)
