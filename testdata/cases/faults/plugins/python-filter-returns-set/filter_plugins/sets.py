class FilterModule:
    def filters(self):
        return {"as_set": set}
