from provider_journal.infra.cli.app import main

main()
