"""The two sandboxed processes of one submission, with only plain values between them.
The student's code runs in `runner`, and the tests in `examiner`."""
