"""The methods of Erbs, Zesch and Gurevych (2011): anchor selection and ranking, and target retrieval."""
