"""`python -m orthocast_services` is `orthocast-server`."""

from orthocast_services.main import main

main()
