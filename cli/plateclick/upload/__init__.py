"""The client side of `plateclick import`: uploads files to the server and reports the outcome."""
