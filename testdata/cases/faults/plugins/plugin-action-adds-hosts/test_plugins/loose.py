class TestModule:
    def tests(self):
        return {"filled": len}
