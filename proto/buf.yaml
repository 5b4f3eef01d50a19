version: v2
lint:
  use: [STANDARD, COMMENTS]
  # Services carry the names that the docs and the commands use.
  except: [SERVICE_SUFFIX]
breaking:
  use: [FILE]
