"""The default keyphrase method: noun runs ranked by logistic regression. It also fills the index's unit."""
