"""The public functions, which put the stages together. `linkdisc` exports them."""
