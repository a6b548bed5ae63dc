"""Is this rewording that question?"""
