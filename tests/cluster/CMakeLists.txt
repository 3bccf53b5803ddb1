treadle_test(ledger)
