"""Language models that compare texts. Private: the public face is proto/das/v1/judge.proto."""
