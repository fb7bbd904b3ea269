from keepsight.cli import main

raise SystemExit(main())
