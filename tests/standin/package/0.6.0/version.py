__version__ = "0.6.0"
torch = "2.7.1+corex.4.4.0"
