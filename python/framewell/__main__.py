from _framewell_launcher import main

main()
