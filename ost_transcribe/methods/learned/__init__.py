"""The learned method: a network around a transport step."""
