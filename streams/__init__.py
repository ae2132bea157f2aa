"""The Faust worker: frames in, committed rows and receipts out."""
