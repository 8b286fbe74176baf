//! The itab service, its client and the command line.
