from imgmotif.cli import main

main()
