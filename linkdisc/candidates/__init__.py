"""The links that are worth scoring: mentions in the text, each with the pages that it may mean."""
