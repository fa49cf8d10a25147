from tests.browsers import browsers, downloads, save, visit

__all__ = ["browsers", "downloads", "save", "visit"]
