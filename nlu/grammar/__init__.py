"""The rules that read a message: numbers, then money, goods, prices and the act."""
